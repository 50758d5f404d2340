# From the repository's root: docker build -f docker/Dockerfile -t loopwright .
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# The image holds what the package does, with the locked dependencies.
RUN npm pack && tar -xzf loopwright-*.tgz \
    && npm prune --omit=dev --ignore-scripts && mv node_modules package/

FROM ${BASE}
COPY --from=build /build/package /opt/loopwright
RUN ln -s /opt/loopwright/dist/cli/main.js /usr/local/bin/loopwright && install -d -o node -g node /project
ENV NODE_ENV=production
# The base image's user node, by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
WORKDIR /project
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["loopwright"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
