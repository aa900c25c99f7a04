"""Fetches the images and PDFs that a request links to, from the hosts that the settings allow."""

import asyncio
from dataclasses import replace

import httpx

from veridical._errors import InputError
from veridical.guard.checks.focus import in_focus
from veridical.guard.exchange import Conversation
from veridical.guard.settings import Settings
from veridical.perception.images.decode import inspect
from veridical.perception.pdf import is_pdf

_MAX_REDIRECTS = 3
_MAX_LINKS = 4
_MAX_MB = 20


async def with_links_fetched(conversation: Conversation, settings: Settings) -> Conversation:
    """An image that can't be had stays opaque: the upstream may well have got it."""
    attachments = list(conversation.attachments)
    if not settings.fetch_hosts:
        return conversation
    links = {at: url for at in in_focus(conversation) if (url := attachments[at].url)}
    if not links or len(links) > _MAX_LINKS:
        return conversation
    images = await asyncio.gather(*(_image(url, settings) for url in links.values()))
    for at, data in zip(links, images, strict=True):
        attachments[at] = replace(attachments[at], data=data)
    return replace(conversation, attachments=tuple(attachments))


async def _image(link: str, settings: Settings) -> bytes | None:
    try:
        async with asyncio.timeout(settings.timeout_s / 2):
            data = await _download(httpx.URL(link), settings)
        return data if data and (is_pdf(data) or inspect(data, settings.max_image_mpx)) else None
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, InputError, ValueError):
        return None


def _is_allowed(url: httpx.URL, settings: Settings) -> bool:
    """A bare host allows only the scheme's usual port."""
    is_listed = url.netloc.decode().lower() in settings.fetch_hosts
    return is_listed and url.scheme in ("http", "https") and not url.userinfo


async def _download(url: httpx.URL, settings: Settings) -> bytes | None:
    limit = min(_MAX_MB, settings.max_body_mb) * 2**20
    if not _is_allowed(url, settings):
        return None
    # Uncompressed, so that the limit holds for what we keep.
    async with httpx.AsyncClient(headers={"accept-encoding": "identity"}) as client:
        for _ in range(_MAX_REDIRECTS + 1):
            async with client.stream("GET", url) as response:
                if response.next_request is None:
                    data = bytearray()
                    async for chunk in response.aiter_raw():
                        data += chunk
                        if len(data) > limit:
                            return None
                    return bytes(data) if response.status_code == 200 else None
                url = response.next_request.url
            if not _is_allowed(url, settings):
                break
    return None
