"""Reference solvers for turbo decoding."""

import re


def extrinsic(problem):
    interleaved_order = [int(bit) for bit in re.findall(r"u_(\d)", problem.prompt)]
    lines = [line for line in problem.prompt.splitlines() if re.match(r"\| \d", line)]
    rows = [[float(cell) for cell in re.findall(r"\$(.*?)\$", line)] for line in lines]
    from_first_decoder = "Decoder 1 has just run" in problem.prompt
    sender_order, recipient_order = (
        (sorted(interleaved_order), interleaved_order)
        if from_first_decoder
        else (interleaved_order, sorted(interleaved_order))
    )

    def permute_outputs(rule, source_order=sender_order, target_order=recipient_order):
        by_bit = {bit: rule(*row) for bit, row in zip(source_order, rows, strict=True)}
        return [by_bit[bit] for bit in target_order]

    def compute_extrinsic(channel, prior, posterior):
        return posterior - channel - prior

    yield None, permute_outputs(compute_extrinsic)
    yield "passed-the-posterior", permute_outputs(lambda channel, prior, posterior: posterior)
    yield "counted-the-systematic-twice", permute_outputs(lambda channel, prior, posterior: posterior - prior)
    yield "included-own-message", permute_outputs(lambda channel, prior, posterior: posterior - channel)
    yield (
        "did-not-interleave" if from_first_decoder else "did-not-deinterleave",
        permute_outputs(compute_extrinsic, sender_order, sender_order),
    )
    yield "permuted-the-wrong-way", permute_outputs(compute_extrinsic, recipient_order, sender_order)
