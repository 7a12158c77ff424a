# Simulates five realisations of one flow, trains a tiny Walrus on slices of three, chooses its weights
# on the fourth, and compares its rollouts with the fifth.
#
#     make -f pipelines/demo.mk [BIN=folder of the tools] [OUT=demo] [STEPS=12000]

OUT = demo
TRAINING_SEEDS = 1 2 3
VALIDATION_SEED = 4
TEST_SEED = 5
FLOW = --preset dns128
STEPS = 12000
SLICES = 32

here := $(subst $() ,\ ,$(MAKEFILE_LIST:%demo.mk=%))
include $(here)tools.mk

# Make cannot name a file that has a blank in its path, so the rules run within OUT, and reach this folder by a link.
ifndef WITHIN_OUT
out = $(call quoted,$(call absolute,$(OUT)))
goals := $(or $(MAKECMDGOALS),all)
.PHONY: $(goals) all-goals
$(goals): all-goals ;

all-goals:
	+@mkdir -p $(out) && ln -sfn "$$(realpath $(here).)" $(out)/.pipelines
	@$(MAKE) --no-print-directory -C $(out) -f .pipelines/demo.mk WITHIN_OUT=yes \
		BIN=$(call quoted,$(call absolute,$(BIN))) $(goals:$(OUT)/%=%)
else

include $(here)resume.mk
SHELL = bash
.SHELLFLAGS = -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all

all: report.html
	@echo
	@awk -F, 'FNR == 1 { for (i = 1; i <= NF; i++) column[$$i] = i } \
		FNR == 2 { printf "alpha, %-11s %.4f\n", name ":", $$column["alpha"] }' \
		name=simulation simulation-fit.csv name=emulator emulator-fit.csv
	@echo report: $(call quoted,$(OUT)/$<)

# $(call simulate,SEED,FOLDER,OPTIONS OF rti-slice): frames are 0.03 s apart, from 0 to 3 s.
define simulate
	@echo '== Simulating realisation $(1), into $(2)'
	@rm -rf $(2)
	rti-gen-ic $(FLOW) --seed $(1) | rti-dns --until 3 --every 0.03 | rti-downsample --factor 2 | rti-slice $(3) -o '$(2)/%02d.nc'
	@touch $@
endef

# A step of the model is three frames. These are the ones that end at 3 s.
STEPPED = --count $(SLICES) --frames 1:100:3

training-%.done:
	$(call simulate,$*,$(basename $@),--count 16)

validation.done:
	$(call simulate,$(VALIDATION_SEED),$(basename $@),$(STEPPED))

test.done:
	$(call simulate,$(TEST_SEED),$(basename $@),$(STEPPED))

training = $(TRAINING_SEEDS:%=training-%)
# An interrupted training carries on from its state.
model.nc: $(training:=.done) validation.done
	@echo '== Training'
	$(call drop_stale,$@.state)
	walrus-train --resume --model tiny --context 2 --stride 3 --profile-weight 0.2 --steps $(STEPS) --validate validation --validate-after $$(($(STEPS) * 3 / 4)) --validate-every 200 --select both --log loss.csv -o $@ $(training)

rollouts.done: model.nc test.done
	@echo '== Rolling out the test slices'
	@rm -rf rollouts
	walrus-rollout --checkpoint $< --steps 32 -o 'rollouts/%02d.nc' test/*.nc
	@touch $@

# Tables of the means over the slices.
simulation = test
emulator = rollouts

%-growth.csv: rollouts.done
	rti-alpha --mean -o $@ $($*)/*.nc

%-fit.csv: rollouts.done
	rti-alpha --mean --summary --window-time 2.1:3 -o $@ $($*)/*.nc

%-energy.csv: rollouts.done
	rti-energy --mean -o $@ $($*)/*.nc

# Frames 23 to 33 are those from 2.1 to 3 s.
%-spectra.csv: rollouts.done
	rti-spectra --mean --average --frames 23:33 -o $@ $($*)/*.nc

PLOT = rti-plot --label simulation --label emulator -o $@

snapshots.png animation.gif: rollouts.done
	$(PLOT) $(simulation)/00.nc $(emulator)/00.nc

growth.svg: simulation-growth.csv emulator-growth.csv
	$(PLOT) --columns h,alpha --shade 2.1:3 $^

energy.svg: simulation-energy.csv emulator-energy.csv
	$(PLOT) --columns ke,dpe,ke_z,ke_x --shade 2.1:3 $^

spectra.svg: simulation-spectra.csv emulator-spectra.csv
	$(PLOT) $^

report.html: $(here)demo-report.sh $(here)report-lib.sh simulation-fit.csv emulator-fit.csv \
		snapshots.png animation.gif growth.svg energy.svg spectra.svg
	$< . >$@
endif
