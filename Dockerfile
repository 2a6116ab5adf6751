# The bundle is plain JavaScript, so one build serves every architecture.
FROM --platform=$BUILDPLATFORM node:26-alpine AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build

FROM node:26-alpine
WORKDIR /app
COPY package.json LICENSE ./
COPY bin bin
COPY --from=build /src/dist dist
# A number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
ENTRYPOINT ["node", "/app/bin/run.js"]
CMD ["doctor"]
