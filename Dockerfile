# The first stage needs torch, to export the models. The image that runs has the base install.
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY veridical veridical
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir .
RUN pip install --no-cache-dir ".[models]" && veridical models /opt/models

FROM python:3.11-slim
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/models /opt/models
RUN useradd --create-home --uid 10001 veridical
USER 10001
ENV PATH=/opt/venv/bin:$PATH VERIDICAL_MODELS=/opt/models HF_HUB_OFFLINE=1
EXPOSE 8080
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["veridical", "serve", "--host", "0.0.0.0"]
