FROM node:22-bookworm AS editor
WORKDIR /src
COPY Makefile ./
COPY internal/frontend/console/editor internal/frontend/console/editor
RUN make editor

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=editor /src/internal/frontend/console/static/ace internal/frontend/console/static/ace
ARG VERSION=devel
RUN go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /inari ./cmd/inari

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10009 --create-home --home-dir /var/lib/inari inari
COPY --from=build /inari /usr/local/bin/inari
USER 10009
WORKDIR /var/lib/inari
VOLUME /var/lib/inari
EXPOSE 10009 10099 10020 3772 3773
ENTRYPOINT ["inari"]
# It starts only with authentication: add --config FILE, or on a trusted network --allow-unauthenticated.
CMD ["serve", "--bind", "0.0.0.0"]
