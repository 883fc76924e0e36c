# The image's digest is not known until it is built, so the tag that starts a release cannot be the one that
# users pin. Push `release-1.2.3`; this publishes `v1.2.3`, one commit later, with the digest in action.yml.
name: Release

on:
  push:
    tags: ["release-*"]

permissions: {}

concurrency:
  group: release

jobs:
  # The token may push workflow files only as some branch has them, and main can move on before the last job.
  hold:
    name: Hold the commit on a branch
    runs-on: ubuntu-latest
    permissions:
      contents: write # to create the branch
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          api="repos/$GITHUB_REPOSITORY/git"
          gh api --silent "$api/ref/heads/hold/$GITHUB_REF_NAME" ||
            gh api --silent "$api/refs" -f "ref=refs/heads/hold/$GITHUB_REF_NAME" -f "sha=$GITHUB_SHA"

  wheel:
    name: Build and attest the wheel
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # to sign as this workflow
      attestations: write # to store the attestation
      artifact-metadata: write # actions/attest records the artifact
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - name: Build the version that the tag names
        run: |
          pip wheel --no-deps --wheel-dir dist .
          test -f "dist/tmbot-${GITHUB_REF_NAME#release-}-py3-none-any.whl"
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-path: dist/*.whl
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheel
          path: dist/

  image:
    name: Build and attest the image
    needs: wheel
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write # to push the image
      id-token: write # to sign as this workflow
      attestations: write # to store the attestation
      artifact-metadata: write # actions/attest records the artifact
    outputs:
      image: ${{ steps.name.outputs.image }}@${{ steps.push.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Name the image
        id: name
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
        run: |
          : "${REGISTRY:?Set the repository variable IMAGE_REGISTRY, as CONTRIBUTING.md says.}"
          echo "image=$REGISTRY/${GITHUB_REPOSITORY,,}" >> "$GITHUB_OUTPUT"
          echo "version=${GITHUB_REF_NAME#release-}" >> "$GITHUB_OUTPUT"
      - uses: docker/login-action@dbcb813823bdd20940b903addbd779551569679f # v4.6.0
        with:
          registry: ${{ vars.IMAGE_REGISTRY }}
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@53b7df96c91f9c12dcc8a07bcb9ccacbed38856a # v7.3.0
        id: push
        with:
          context: .
          push: true
          tags: ${{ steps.name.outputs.image }}:${{ steps.name.outputs.version }}
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: ${{ steps.name.outputs.image }}
          subject-digest: ${{ steps.push.outputs.digest }}
          push-to-registry: true

  publish:
    name: Pin the image, and publish
    needs: [hold, image]
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the tag and create the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: wheel
          path: dist
      - name: Tag a commit whose action pulls that image
        env:
          GH_TOKEN: ${{ github.token }}
          IMAGE: ${{ needs.image.outputs.image }}
        run: |
          tag="v${GITHUB_REF_NAME#release-}"
          docker manifest inspect "$IMAGE" > /dev/null # with no login, as users will pull it
          scripts/pin-image "$IMAGE"
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Pin the image of $tag" action.yml
          gh auth setup-git
          git push origin "HEAD:refs/tags/$tag"
          gh release create "$tag" dist/*.whl --verify-tag --generate-notes
          git push origin --delete "refs/heads/hold/$GITHUB_REF_NAME"
