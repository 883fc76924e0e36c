# Dependabot updates an image only where a FROM line names it.
FROM python:3.13-slim-trixie@sha256:e48f59cdba69a3cbd9ed2cf0f348d90d45a8d350d98134cf1070bc106ee9ed90 AS base

FROM base AS build
COPY requirements.txt /tmp/requirements.txt
# rich brings a Markdown parser, which its progress bar does not use.
RUN python -m venv --without-pip /opt/venv \
    && python -m pip --python /opt/venv/bin/python install --no-cache-dir --disable-pip-version-check \
        --require-hashes --only-binary :all: --requirement /tmp/requirements.txt \
    && python -m pip --python /opt/venv/bin/python uninstall --yes markdown-it-py mdurl
# tmbot is copied, not built, so that no unpinned build backend runs.
COPY entrypoint /opt/tmbot/entrypoint
COPY tmbot /opt/tmbot/tmbot
COPY fixtures/zlib /opt/tmbot/fixtures/zlib
COPY workflows /opt/tmbot/workflows
RUN echo /opt/tmbot > "$(/opt/venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/tmbot.pth" \
    && /opt/venv/bin/python -m compileall -q /opt/tmbot/tmbot

FROM base
# tmbot runs only git's built-in commands and its HTTP transport: no Perl, no server and no translation.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt /var/cache/debconf/*-old \
        /usr/share/doc /usr/share/locale /usr/share/man \
        /usr/share/perl /usr/lib/*/perl /usr/lib/*/libperl.so* /usr/bin/git-shell /usr/bin/scalar \
    && for tool in git-daemon git-http-backend git-http-push git-imap-send git-sh-i18n--envsubst git-shell scalar; \
        do rm -f "/usr/lib/git-core/$tool"; done
COPY --from=build /opt /opt
# The runner needs root in the container, and a shell here would drop inputs whose names have a hyphen.
ENTRYPOINT ["/opt/venv/bin/python", "-I", "/opt/tmbot/entrypoint"]
