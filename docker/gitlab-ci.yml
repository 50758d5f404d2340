# For .gitlab-ci.yml. The variable LOOPWRIGHT_IMAGE names the image that you built from the Dockerfile and pushed.
loops:
  stage: test
  image:
    name: $LOOPWRIGHT_IMAGE
    entrypoint: [""]
  script:
    - loopwright check src/*.c -I include --baseline loopwright-baseline.json --format sarif -o loopwright.sarif
  artifacts:
    when: always
    paths: [loopwright.sarif]
