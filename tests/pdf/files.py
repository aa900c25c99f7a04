"""PDFs written by hand, operator by operator."""

import zlib
from hashlib import md5

FONT = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"


def text(words, x=72, y=700, size=12, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n"


def stream(content, entries=""):
    data = content.encode("latin-1") if isinstance(content, str) else content
    head = f"<< /Length {len(data)} {entries} >>\nstream\n"
    return head.encode() + data + b"\nendstream"


def image(pixels):
    entries = f"/Subtype /Image /Width {pixels.width} /Height {pixels.height} /Filter /FlateDecode"
    grey = zlib.compress(pixels.convert("L").tobytes())
    return stream(grey, f"{entries} /ColorSpace /DeviceGray /BitsPerComponent 8")


def pdf(*contents, page="", resources="", fonts="", catalog="", trailer="", objects=()):
    """A page for each content. `objects` are numbered from 3."""
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(contents)))
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} /MediaBox [0 0 600 800] >>",
        *objects,
    ]
    for at, content in enumerate(contents):
        own = f"/Contents {first + 2 * at + 1} 0 R /Resources << /Font << /F {FONT} {fonts} >> "
        bodies += [
            f"<< /Type /Page /Parent 2 0 R {own} {resources} >> {page} >>",
            stream(content) if isinstance(content, str) else content,
        ]
    data, table = b"%PDF-1.7\n", f"xref\n0 {len(bodies) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(bodies, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body if type(body) is bytes else body.encode())
    end = f"trailer\n<< /Size {len(bodies) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}"
    return data + f"{table}{end}\n%%EOF\n".encode()


_PAD = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def locked(content, password):
    """With 40-bit RC4. An empty `password` leaves only the owner's."""
    owner, name = bytes(range(32)), b"0123456789abcdef"
    padded = (password.encode() + _PAD)[:32]
    key = md5(padded + owner + (-64).to_bytes(4, "little", signed=True) + name).digest()[:5]
    hidden = _rc4(md5(key + b"\x04\0\0\0\0").digest()[:10], content.encode())
    lock = f"/Filter /Standard /V 1 /R 2 /P -64 /O <{owner.hex()}> /U <{_rc4(key, _PAD).hex()}>"
    return pdf(stream(hidden), trailer=f"/Encrypt << {lock} >> /ID [<{name.hex()}> <{name.hex()}>]")


def _rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, j = bytearray(), 0
    for at, byte in enumerate(data, 1):
        j = (j + box[i := at % 256]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)
