# The grader with all that it can use, for a server or as a second wall. See docs/sandbox.md.
FROM python:3.13-slim

# libseccomp is half of the native sandbox, Octave runs MATLAB hand-ins, and the fonts are for
# reports in Chinese.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk libseccomp2 octave \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source python -m pip install --no-cache-dir "/source[wasm]"

# A container shares its host's kernel, which may have no Landlock, so the image carries the
# WebAssembly sandbox too. Any user may add a snapshot or a library to it.
ENV AUTOGRADER_CACHE=/opt/autograder
RUN autograder fetch && chmod -R a+rwX "$AUTOGRADER_CACHE"

WORKDIR /course
ENTRYPOINT ["autograder"]
CMD ["--help"]
