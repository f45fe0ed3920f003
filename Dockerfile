FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -o /out/bide \
      -ldflags "-s -w -X github.com/bide-dev/bide/internal/server.Version=$VERSION" ./cmd/bide \
    && mkdir -p /out/root/data /out/root/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /out/root/ /
COPY --from=build /out/bide /usr/bin/bide
USER 65532:65532
ENV PATH=/usr/bin BIDE_DATA=/data BIDE_LISTEN=0.0.0.0:7420
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["bide"]
CMD ["serve"]
