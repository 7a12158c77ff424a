# Puts the tools first on PATH: those in BIN, or else those installed or built with these pipelines.
# The including file sets `here` to this folder, with its blanks escaped.

BIN ?= $(or $(wildcard $(here)bin),$(wildcard $(here)../build/bin))

quoted = '$(subst ','\'',$1)'
absolute = $(if $1,$(if $(filter /%,$(firstword $1)),,$(CURDIR)/)$1)
export PATH := $(if $(BIN),$(call absolute,$(BIN)):)$(PATH)
