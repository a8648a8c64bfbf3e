# Packs the archives that `mvn package` builds. docs/kubernetes.md has the commands.
# JRE may be any image with Java 17 or newer, bash, glibc and useradd.
ARG JRE=eclipse-temurin:17-jre
ARG VERSION=0.1.0

FROM ${JRE} AS base
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp joulebook
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV PATH=/opt/joulebook/bin:${PATH}
# With a read-only root file system, mount something writable here.
WORKDIR /tmp
ENTRYPOINT ["/opt/joulebook/bin/joulebook"]

FROM scratch AS agent-archive
ARG VERSION
ADD cli/target/agent/joulebook-agent-${VERSION}.tar.gz /

FROM base AS agent
ARG VERSION
COPY --from=agent-archive /joulebook-agent-${VERSION} /opt/joulebook
CMD ["collect", "--help"]

FROM scratch AS joulebook-archive
ARG VERSION
ADD cli/target/joulebook-${VERSION}.tar.gz /

FROM base AS joulebook
ARG VERSION
COPY --from=joulebook-archive /joulebook-${VERSION} /opt/joulebook
CMD ["--help"]
