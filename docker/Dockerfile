# Builds the one image that every role uses.
ARG BASE=debian:12-slim

FROM ${BASE} AS runtime
COPY tools/install tools/packages.txt /tmp/tools/
RUN /tmp/tools/install runtime && apt-get clean && rm -rf /tmp/tools /var/lib/apt/lists/*

# Scenarios are copied after compilation, so that editing one does not trigger a rebuild.
FROM runtime AS code
COPY . /src
RUN rm -r /src/configs

FROM runtime AS build
WORKDIR /src
COPY tools/install tools/packages.txt tools/
RUN tools/install build
COPY --from=code /src .
RUN mkdir configs && make CFLAGS=-O2
COPY configs configs
RUN make install CFLAGS=-O2 DESTDIR=/staged \
    && install -m 755 docker/as-owner docker/run-or-resume docker/start-world \
        docker/wait-for-world /staged/usr/local/bin/

FROM runtime
# An empty volume inherits its owner from the directory that it is mounted on.
RUN groupadd --gid 10001 shoal \
    && useradd --uid 10001 --gid shoal --no-log-init --home-dir /work shoal \
    && install -d -o shoal -g shoal /work /work/runs \
        /keys /keys/world /keys/coordinator /keys/agent /keys/operator /keys/trainer /keys/worker \
    && install -d -o shoal -g shoal -m 1777 /state
COPY --from=build /staged/usr/local /usr/local
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["shoal"]
CMD ["--help"]
