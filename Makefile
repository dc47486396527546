# build, demo and test need only Go. The cluster, the collector and what uses them need JDK 17 and Maven,
# and the cluster also Python and pip.

COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)
BUILD := CGO_ENABLED=0 go build -ldflags "-s -w -X github.com/hjob-project/hjob/bot/internal/cli.commit=$(COMMIT)"
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
# The race detector needs a C compiler, which a fresh machine may lack.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
# Matching, compressing and encoding pictures take many times as long under it, and share nothing between goroutines.
UNWATCHED := $(foreach library,regexp compress image,-gcflags=$(library)/...=-race=false)
LINTER_VERSION := 2.12.2
LINTER := .cache/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
RUFF_VERSION := 0.17.8
RUFF := .cache/ruff-$(RUFF_VERSION)/bin/ruff
CTL := go run ./bot/e2e/cluster/ctl

.PHONY: build demo test test-hadoop lint lint-python api docs golden pictures cluster cluster-stop job record collector prove soak bench dist

build:
	$(BUILD) -o bin/hjob ./bot/cmd/hjob

demo: build
	bin/hjob demo

# The tests collect garbage less often, and do not wait the second that the race detector adds to each package.
test:
	GOGC=400 GORACE=atexit_sleep_ms=0 go test $(RACE) $(if $(RACE),$(UNWATCHED)) -timeout 20m ./...

# Uses the cluster of "make cluster" if it is running, and otherwise starts and stops one.
test-hadoop: collector
	analyzer/collector/build.sh test
	go test $(RACE) -tags hadoop -count=1 -timeout 40m ./bot/e2e

lint: export CGO_ENABLED = 0
# A cache shared with another checkout replays that one's findings, and its nolint comments are lost if it is gone.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.cache/lint
lint: $(LINTER)
	test -z "$$(gofmt -l analyzer bot commands store | tee /dev/stderr)"
	go vet -tags hadoop,prove,soak,load ./...
	$(LINTER) run
	shellcheck .ci/run $$(git ls-files '*.sh')

$(LINTER):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)

lint-python: $(RUFF)
	$(RUFF) check --no-cache --line-length 120 --select E,F,W,I,B,UP,SIM bot/e2e/cluster/spark docs/airflow_dag.py
	$(RUFF) format --no-cache --line-length 120 --diff bot/e2e/cluster/spark docs/airflow_dag.py

$(RUFF):
	python3 -m pip install --quiet --target .cache/ruff-$(RUFF_VERSION) ruff==$(RUFF_VERSION)

# Fails if an exported Go name of the release was removed or changed.
api:
	.ci/api.sh

# Rewrites the parts of the docs that are made from the code.
docs:
	go test ./bot/internal/cli ./analyzer/internal/failure -run TestDocs -update

# Rewrites the golden replies. Read the diff before you commit it.
golden:
	go test ./bot/e2e/golden -update

# Remakes the pictures in docs, and writes sheets of every kind of message to .cache/pictures. It needs Chromium,
# and looks most like Slack with the font Lato.
pictures:
	rm -rf .cache/pictures
	go test -count=1 ./bot/e2e/pictures -docs $(CURDIR)/docs -sheets $(CURDIR)/.cache/pictures

cluster:
	@$(CTL) start

cluster-stop:
	@$(CTL) stop

# make job JOB="skew mapreduce.job.name=orders"
# make job JOB="spark-fail spark.submit.deployMode=cluster"
# HJOB_SPARK_VERSION=4.1.4 make job JOB=spark-skew
# make job JOB=hive-skew
# make job JOB="hive-few-reducers hive.execution.engine=mr"
JOB ?= healthy
job:
	@$(CTL) job $(JOB)

record:
	go run ./bot/e2e/record mapreduce
	go run ./bot/e2e/record spark

collector:
	analyzer/collector/build.sh jar

# make prove PROOF=TestProofOfSparkAdvice/too-few-partitions
PROOF ?= TestProof
prove:
	go test -tags hadoop,prove -count=1 -parallel 16 -timeout 180m -v -run '$(PROOF)' ./bot/e2e

soak:
	go test -tags soak -count=1 -timeout 60m -v ./bot/e2e/soak

bench:
	go test -tags load -count=1 -timeout 90m -v ./bot/e2e/load
	go run ./bot/e2e/parsebench
	analyzer/collector/build.sh bench

dist: collector
	rm -rf dist && mkdir dist
	{ echo "Go $$(go env GOROOT)"; go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./bot/cmd/hjob | sort -u; } | \
		while read -r module folder; do \
			printf '\n==== %s\n\n' "$$module"; \
			find "$$folder" -maxdepth 1 -type f \( -iname 'LICEN*' -o -iname 'NOTICE*' -o -iname 'COPYING*' \) -exec cat {} +; \
		done > dist/THIRD-PARTY-LICENSES
	set -e; for platform in $(PLATFORMS); do \
		folder=hjob-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -trimpath -o dist/$$folder/hjob ./bot/cmd/hjob; \
		cp -R bin/hjob-collector.jar config.example.toml README.md LICENSE dist/THIRD-PARTY-LICENSES docs dist/$$folder/; \
		tar -C dist -czf dist/$$folder.tar.gz $$folder; \
		rm -r dist/$$folder; \
	done
	cd dist && rm THIRD-PARTY-LICENSES && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > SHA256SUMS
