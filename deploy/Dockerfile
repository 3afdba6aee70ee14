# From the repository's root:  docker build -f deploy/Dockerfile -t mulgame .

FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin mulgame && mkdir /data

# glibc, libgcc and the CA certificates, with no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/mulgame /usr/local/bin/mulgame
# A volume mounted here takes this owner, so that --store /data/factors.redb can be written.
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV MULGAME_LISTEN=0.0.0.0:50051
EXPOSE 50051
# With TLS or another port, set the MULGAME_PROBE_* variables in docs/deployment.md.
HEALTHCHECK CMD ["mulgame", "health"]
ENTRYPOINT ["mulgame"]
CMD ["serve"]
