# JupyterLab with the UINT Lab kernel, for workshops. Build it from the
# repository's root: docker build -f docker/Dockerfile -t uintlab .
FROM golang:1.26-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends python3-venv \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home learner

USER learner
ENV GOPATH=/home/learner/go PATH=/home/learner/go/bin:$PATH
COPY --chown=learner . /home/learner/source

# Running the quickstart proves the image, and leaves Go's caches warm.
RUN cd ~/source && CGO_ENABLED=0 go install -buildvcs=false ./cmd/uintlab \
 && uintlab install \
 && uintlab run notebooks/00-quickstart.ipynb --out ~/source/out \
 && cd && rm -rf source .cache/pip && mkdir notebooks

WORKDIR /home/learner/notebooks
EXPOSE 8888
# Inside a container loopback cannot be reached. The token stays on.
CMD ["uintlab", "lab", "--dir", ".", "--ip", "0.0.0.0", "--no-browser"]
