/** Why a modelled nest, or one of its loops, stays as it is. The codes are stable, and the texts feed the reference page. */
export const OPTIMIZER_REASONS = {
  "carried-dependence": "An iteration of the loop needs an earlier one, so the loop stays serial.",
  "floating-point-order":
    "Only the order of a floating-point reduction keeps the loop serial; `--fp reassociate` frees it.",
  "no-gain":
    "The cost model expects no variant to beat the source; `estimate` has the limit, and `--force` transforms it anyway.",
  "no-measured-gain": "`loopwright tune` timed the nest, and the source was the fastest.",
  "stale-tuning":
    "The stored tuning is for an earlier form of the nest, another target or other options, so the cost model decides.",
  cold: "The profile shows hardly any time in the nest, so it is left alone.",
  "stale-profile": "The profile knows the source but not this form of the nest, so the cost model decides.",
  "unknown-footprint": "Data decide which cells of an array the nest uses, so they cannot be copied to a device.",
  "not-in-opencl": "The nest uses a type or a function that OpenCL lacks, or its schedule is directed.",
  "device-rounding": "The nest runs on a device, but calls a function whose rounding OpenCL leaves open.",
  "too-complex": "The nest used up its work budget.",
  "internal-error": "The optimizer failed its own check, and kept the source. Please report it.",
} as const;
