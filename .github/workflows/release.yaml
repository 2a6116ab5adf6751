name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  NODE_VERSION: 26

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.read.outputs.version }}
    steps:
      - uses: actions/checkout@v4
      - id: read
        name: Check that the tag is the package's version
        run: |
          version=$(jq -r .version package.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but package.json has version $version." >&2
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"

  ci:
    needs: version
    uses: ./.github/workflows/ci.yaml

  # Compiled code fits one system and processor, so each is built on its own kind of machine.
  binary:
    needs: version
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE_VERSION }}
      - run: npm run build:binary
      - name: Diagnose the example with no Node on the PATH
        run: |
          example=(doctor --from examples/cluster.yaml --assume-complete --now 2026-08-28T14:00:00Z --fail-on never)
          node bin/run.js "${example[@]}" > "$RUNNER_TEMP/expected"
          env PATH=/nonexistent dist/cozy "${example[@]}" > "$RUNNER_TEMP/seen" 2>&1
          diff "$RUNNER_TEMP/expected" "$RUNNER_TEMP/seen"
      - run: node scripts/archive-binary.js dist/release
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.runner }}
          path: dist/release
          if-no-files-found: error

  publish:
    needs: [version, ci, binary]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
      # npm trusts this workflow's identity, so no token is stored.
      id-token: write
    env:
      REGISTRY: ${{ vars.REGISTRY }}
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE_VERSION }}
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          merge-multiple: true
          path: ${{ runner.temp }}/release
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - name: Publish the image
        run: >-
          docker buildx build --push --platform linux/amd64,linux/arm64
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --tag "$REGISTRY/${GITHUB_REPOSITORY,,}:$VERSION" .
      - name: Publish the chart, with that image as its default
        run: |
          charts="$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}/charts"
          node scripts/package-chart.js "$RUNNER_TEMP/release" "$REGISTRY/${GITHUB_REPOSITORY,,}" "$charts"
          helm push "$RUNNER_TEMP/release/cozy-doctor-$VERSION.tgz" "oci://$charts"
      - name: Publish the programs, their checksums and the krew manifest
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          node scripts/index-release.js "$RUNNER_TEMP/release" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          flags=(--generate-notes --verify-tag)
          [[ $VERSION != *-* ]] || flags+=(--prerelease)
          gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" "${flags[@]}"
          gh release upload "$GITHUB_REF_NAME" --clobber "$RUNNER_TEMP"/release/*
      # Last, because a published version cannot be published again if a later step fails.
      - name: Publish the package
        run: |
          # npm refuses a package whose repository is not the one that it was built in.
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          case "$VERSION" in
            *-*) npm publish --tag next ;;
            *) npm publish ;;
          esac
