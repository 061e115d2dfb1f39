name: Breakeven gate
description: >
  Builds your translator at the base revision and at the head, measures both in turns, and fails on
  a wrong result, an extra transfer or launch, or a slowdown beyond the margin.

inputs:
  work:
    description: Workloads, suites and C files, parted by spaces.
    required: true
  variant:
    description: Your manifest, or a list of them. In it, {root} names each side's tree.
    required: true
  prepare:
    description: The shell command that builds your translator. It runs at the top of each tree.
    default: ""
  base-ref:
    description: >
      The revision to compare with. By default it is the one that a pull request was merged into for
      this run, or the one before a push.
    default: ""
  undecided:
    description: What a verdict that noise leaves open does, `pass` with a warning or `fail`.
    default: pass
  flags:
    description: Further flags of `breakeven gate`, such as --margin, --time-limit and --accept.
    default: ""
  out:
    description: The folder for results.jsonl, gate.md and gate.xml.
    default: out/gate

outputs:
  verdict:
    description: "`pass`, `fail`, `undecided`, or `error` if nothing could be measured."
    value: ${{ steps.gate.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Build Breakeven
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH/../.." harness

    # The inputs go through the environment, so that none of them is read as part of a script.
    - name: Gate
      id: gate
      shell: bash
      env:
        GATE_WORK: ${{ inputs.work }}
        GATE_VARIANT: ${{ inputs.variant }}
        GATE_PREPARE: ${{ inputs.prepare }}
        GATE_BASE_REF: ${{ inputs.base-ref }}
        GATE_EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GATE_UNDECIDED: ${{ inputs.undecided }}
        GATE_FLAGS: ${{ inputs.flags }}
        GATE_OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/gate"'
