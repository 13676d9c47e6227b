name: nuhuh
description: Checks the claims in a pull request's description against its code, in a throwaway container.

inputs:
  fail-on:
    description: The mildest finding that fails the step. One of failed, warning or unverifiable.
    default: failed
  implied:
    description: Whether every description also claims "I broke nothing".
    default: "true"
  timeout:
    description: The limit for each command, such as 15m. Empty leaves it to .nuhuh.toml.
    default: ""
  working-directory:
    description: The folder to run in, relative to the workspace.
    default: .
  prepare:
    description: With true, checks nothing and only fills the cache. For the default branch, whose cache every pull request can read.
    default: "false"
  cache:
    description: Whether to keep the built program and the sandbox's dependency layers between runs.
    default: "true"

outputs:
  markdown:
    description: The path of the Markdown summary.
    value: ${{ steps.check.outputs.markdown }}
  junit:
    description: The path of the JUnit XML report.
    value: ${{ steps.check.outputs.junit }}

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action" locate

    - id: program
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.bin }}
        key: nuhuh-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.locate.outputs.source }}

    - if: steps.program.outputs.cache-hit != 'true' && steps.locate.outputs.missing-go != ''
      uses: actions/setup-go@v6
      with:
        go-version: ${{ steps.locate.outputs.missing-go }}
        cache: false

    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        SOURCE: ${{ steps.locate.outputs.source }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action" build

    - if: inputs.cache == 'true' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.bin }}
        key: ${{ steps.program.outputs.cache-primary-key }}

    # The key is a prefix of every saved one, so the newest is restored.
    - id: layers
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.layers }}
        key: nuhuh-layers-${{ runner.arch }}-${{ steps.locate.outputs.scope }}
        restore-keys: nuhuh-layers-${{ runner.arch }}-${{ steps.locate.outputs.scope }}-

    - id: check
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        IMPLIED: ${{ inputs.implied }}
        TIMEOUT: ${{ inputs.timeout }}
        DIRECTORY: ${{ inputs.working-directory }}
        PREPARE: ${{ inputs.prepare }}
        CACHE: ${{ inputs.cache }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action" check

    - if: always() && steps.check.outputs.new-layers != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.layers }}
        key: nuhuh-layers-${{ runner.arch }}-${{ steps.locate.outputs.scope }}-${{ steps.check.outputs.new-layers }}
