FROM python:3.13-slim-bookworm

# git is for the Markdown mirror's commits.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home holdfast \
    && install --directory --owner holdfast --mode 700 /data

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[models,oidc,otel,s3]" \
    && install -D /source/manage.py /app/manage.py \
    && rm -rf /source

USER holdfast
WORKDIR /app
ENV HOLDFAST_HOME=/data PYTHONUNBUFFERED=1
EXPOSE 7411
CMD ["holdfast", "serve", "--bind", "0.0.0.0:7411"]
