# Gathers the experiments, and what their rules share. ../Makefile runs this within the output folder.

here := $(dir $(lastword $(MAKEFILE_LIST)))
scales = $(here)scales/
include $(scales)$(SCALE).mk
include $(here)../resume.mk

EXPERIMENTS = emulation native data-size jitter stratified baselines zero-shot laboratory sweeps transfer
.PHONY: paper FORCE $(EXPERIMENTS)
paper: report.html

SHELL = bash
.SHELLFLAGS = -euo pipefail -c
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules
export LC_ALL = C
ifdef THREADS
export OMP_NUM_THREADS = $(THREADS)
endif
$(shell mkdir -p settings models tables)

# $(call settings,NAMES): prerequisites that are as new as the last change to each variable.
settings = $(addprefix settings/,$1)
differ = $(subst x$1,,x$2)$(subst x$2,,x$1)
.SECONDEXPANSION:
.PRECIOUS: settings/%
settings/%: $$(if $$(call differ,$$(file <$$@),$$(strip $$($$*))),FORCE)
	@printf '%s\n' '$(subst ','\'',$(strip $($*)))' >$@

# A folder or table is written as $(new), and takes its name when it is complete.
new = $@.part
begin = @rm -rf $@ $(new) && mkdir -p $(new)
finish = @mv $(new) $@

calculate = $(shell echo $$(($1)))
last = $(call calculate,$1 - 1)
comma = ,

# $(call train,OPTIONS)
define train
$(call drop_stale,$@.state)
$(LAUNCHER) walrus-train --quiet --resume --log $(@:.nc=.csv) -o $@ $1
endef

# $(call roll,MODEL,OPTIONS AND FILES) fills a folder. A rollout that diverges is a result: the folder's
# files all end there, and its file `diverged` holds the step. After any other failure there are no files.
define roll
$(begin)
$(LAUNCHER) walrus-rollout --quiet --keep-partial --checkpoint $1 -o '$(new)/%02d.nc' $2 || { [[ -e $(new)/00.nc ]] && $(here)diverged.sh $(new)/*.nc >$(new)/diverged && $(here)trim.sh $(new)/*.nc; }
$(finish)
endef

# Goes before a command that may need frames which a diverged rollout lacks. Its target is then left empty.
cut_short = $(shell for file in $^; do [[ ! -e $$file/diverged && (! -f $$file || -s $$file) ]] || echo $$file; done)
if_reached = $(if $(cut_short),bash -c '"$$@" || : >$@' - )

# $(call plot,TITLE,LABELS): labels are separated by blanks, and _ stands for a blank within one.
plot = $(if_reached)rti-plot --quiet -o $@ --title '$(strip $1)' $(foreach label,$2,--label '$(subst _, ,$(label))')

# $(call stack,NAME,LABELS,TABLES) joins tables, with a first column NAME that labels each one's rows.
stack = awk -v labels='$2' 'BEGIN { split(labels, label, " ") } FNR == 1 { gsub("_", " ", label[++n]) } \
	NR == 1 { print "$1," $$0 } FNR > 1 { print label[n] "," $$0 }' $3 >$(new) && mv $(new) $@

include $(addprefix $(here),simulations.mk pretraining.mk volumes.mk planes.mk tank.mk)
include $(wildcard $(here)experiments/*.mk)

figures = $(foreach experiment,$(EXPERIMENTS),$($(experiment)))
$(EXPERIMENTS): $$($$@)

report.html: $(figures) $(wildcard $(here)report/*.sh) $(call settings,EXPERIMENTS SCALE LAB)
	$(here)report/page.sh $(EXPERIMENTS) >$(new)
	$(finish)
	@echo "report: $$PWD/$@"
