# Runs "lipari serve" as a user without privileges. docs/install.md says how to use it.
ARG BUILD_IMAGE=golang:1.26-bookworm
ARG RUNTIME_IMAGE=debian:12-slim

FROM $BUILD_IMAGE AS build
ARG VERSION=0.0.0
WORKDIR /src
COPY . .
RUN VERSION=$VERSION packaging/stage.sh /stage

FROM $RUNTIME_IMAGE
RUN if ! dpkg --status ca-certificates openssh-client git >/dev/null 2>&1; then \
        apt-get update && apt-get install --yes --no-install-recommends ca-certificates openssh-client git \
        && rm -rf /var/lib/apt/lists/*; \
    fi \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/lipari lipari
COPY --from=build /stage/ /usr/local/
USER 10001:10001
ENV HOME=/var/lib/lipari
WORKDIR /var/lib/lipari
VOLUME /var/lib/lipari
EXPOSE 7070
ENTRYPOINT ["/usr/local/bin/lipari"]
CMD ["serve", "--listen", ":7070", "--url", "http://localhost:7070"]
