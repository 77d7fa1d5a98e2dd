# make run     install what is missing, build, and ask the questions in a browser
# make run-cli the same in the terminal
# make test    install what the tests need and run them, on real machines too
# make install build, and copy into PREFIX
# make dist    write archives and Debian packages into dist/

PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build install uninstall dist run run-cli test test-clouds test-team test-full bench bench-deploy bench-team lint docs clean

build:
	CGO_ENABLED=0 go build -ldflags='-s -w' -o bin/ ./cmd/...
	@# A machine of the other architecture gets programs built for it.
	@for arch in $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),linux/amd64 linux/arm64); do \
		for program in lipari-agent lipari-nfsmount; do \
			CGO_ENABLED=0 GOOS=linux GOARCH=$${arch#*/} go build -ldflags='-s -w' -o bin/$$program-linux-$${arch#*/} ./cmd/$$program || exit; \
		done; \
	done

install:
	@packaging/install.sh "$(DESTDIR)$(PREFIX)"

uninstall:
	@packaging/install.sh --remove "$(DESTDIR)$(PREFIX)"

dist:
	@packaging/dist.sh $(PLATFORMS)

# With DESIGN=FILE, both deploy that file without questions.
run: ASK = serve --open
run-cli: ASK = new
run run-cli:
	@scripts/install-packages.sh run
	@$(MAKE) --no-print-directory build
ifdef DESIGN
	bin/lipari up "$$DESIGN" --yes
else
	bin/lipari $(ASK)
endif

test:
	@scripts/install-packages.sh test
	@$(MAKE) --no-print-directory build
	@scripts/test.sh

test-clouds:
	@scripts/test-clouds.sh

test-team:
	@scripts/test-team.sh

test-full:
	@LIPARI_TEST_FULL=1 $(MAKE) --no-print-directory test test-clouds test-team

bench:
	CGO_ENABLED=0 go test -p 1 -short -run '^$$' -bench . -benchmem ./...
	bench/run.sh

bench-deploy:
	@scripts/install-packages.sh bench-deploy
	@$(MAKE) --no-print-directory build
	CGO_ENABLED=0 go run ./bench/deploy

bench-team:
	@scripts/test-team.sh bench

lint:
	@scripts/install-packages.sh lint
	@scripts/lint.sh

docs:
	go run ./internal/cli/reference > docs/commands.md.new && mv docs/commands.md.new docs/commands.md

clean:
	rm -rf bin dist
