# Gives `autograder grade` its Linux sandbox on Windows and macOS. See docs/sandbox.md.
FROM python:3.13-slim

# libseccomp is half of the sandbox. The fonts are for reports in Chinese.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source python -m pip install --no-cache-dir /source

WORKDIR /course
ENTRYPOINT ["autograder"]
CMD ["--help"]
