# Checks each merge request's description against its code. docs/guides/pull-requests.md says how to include it.
#
# NUHUH_SOURCE is the address of a git repository with nuhuh's source, and NUHUH_REF a tag or a full commit hash in it.
nuhuh:
  stage: test
  image: golang:1.26
  services:
    - name: docker:28-dind
      alias: docker
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  # What the project runs before its other jobs may come from the merge request, and would run outside the sandbox.
  inherit:
    default: [tags]
  before_script: []
  variables:
    GIT_DEPTH: "0"
    NUHUH_FAIL_ON: failed
    NUHUH_CACHE_ARCHIVES: "1"
    # Without TLS, a container that fetches dependencies could command the engine.
    DOCKER_HOST: tcp://docker:2376
    DOCKER_TLS_CERTDIR: /certs
    DOCKER_TLS_VERIFY: "1"
    DOCKER_CERT_PATH: /certs/client
  cache:
    key: nuhuh
    paths: [.nuhuh-cache/]
    when: always
  script:
    # GitLab caches only inside the checkout, where the merge request could plant a program or a layer of its own.
    - |
      home=$(mktemp -d)
      if [ -n "$(git ls-files -- .nuhuh-cache)" ]; then
        echo "nuhuh: .nuhuh-cache is committed, and is where this job keeps its cache; remove it from the branch" >&2
        rm -rf .nuhuh-cache
        exit 2
      fi
      if [ -d .nuhuh-cache ]; then mv .nuhuh-cache "$home/kept"; else mkdir "$home/kept"; fi
    - |
      git init -q "$home/source"
      git -C "$home/source" fetch -q --depth 1 "${NUHUH_SOURCE:?set it to the address of a clone of nuhuh}" "${NUHUH_REF:-HEAD}"
      git -C "$home/source" checkout -q FETCH_HEAD
      program=$home/kept/bin/nuhuh-$(uname -m)-$(git -C "$home/source" rev-parse HEAD)
      if [ ! -x "$program" ]; then
        rm -rf "$home/kept/bin"
        GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 go -C "$home/source" build -trimpath -ldflags '-s -w' -o "$program" ./cmd/nuhuh
      fi
    - |
      status=0
      NUHUH_CACHE_DIR=$home/kept/cache "$program" ci --verbose --fail-on "$NUHUH_FAIL_ON" --markdown nuhuh.md --junit nuhuh.xml || status=$?
      rm -rf "$home/kept/cache/output"
      mv "$home/kept" .nuhuh-cache
      rm -rf "$home"
      exit "$status"
  artifacts:
    when: always
    expose_as: nuhuh summary
    paths: [nuhuh.md]
    reports:
      junit: nuhuh.xml
