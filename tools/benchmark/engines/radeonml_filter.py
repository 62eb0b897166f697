"""Our own denoiser, from host images to a host image, as a renderer calls it."""

import numpy as np

import radeonml

from .turn import Feeds, Job, Loaded, read_job, serve


def load(job: Job, feeds: Feeds) -> Loaded:
    is_float16 = job.precision == "fp16"
    context = radeonml.Context(
        job.setting["device"],
        float16_operands=is_float16,
        float32_operands=not is_float16,
        threads=job.setting["threads"],
    )
    denoiser, output = radeonml.Denoiser(context, model=job.model), np.empty_like(feeds["color"])

    def run() -> list[object]:
        return [denoiser(feeds["color"], feeds["albedo"], feeds["normal"], out=output)]

    return Loaded(run, radeonml.__version__, context.device.name)


if __name__ == "__main__":
    serve(read_job(), load)
