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
SHELL = bash
.SHELLFLAGS = -euo pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all

all: $(OUT)/report.html
	@echo
	@awk -F, 'FNR == 2 { printf "alpha, %-11s %.4f\n", name ":", $$2 }' \
		name=simulation $(OUT)/simulation-fit.csv name=emulator $(OUT)/emulator-fit.csv
	@echo 'report: $<'

# $(call simulate,SEED,FOLDER,OPTIONS OF rti-slice): frames are 0.03 s apart, from 0 to 3 s.
define simulate
	@echo '== Simulating realisation $(1), into $(2)'
	@rm -rf $(2) && mkdir -p $(2)
	rti-gen-ic $(FLOW) --seed $(1) | rti-dns --until 3 --every 0.03 | rti-downsample --factor 2 | rti-slice $(3) -o '$(2)/%02d.nc'
	@touch $@
endef

# A step of the model is three frames. These are the ones that end at 3 s.
STEPPED = --count $(SLICES) --frames 1:100:3

$(OUT)/training-%.done:
	$(call simulate,$*,$(basename $@),--count 16)

$(OUT)/validation.done:
	$(call simulate,$(VALIDATION_SEED),$(basename $@),$(STEPPED))

$(OUT)/test.done:
	$(call simulate,$(TEST_SEED),$(basename $@),$(STEPPED))

training = $(TRAINING_SEEDS:%=$(OUT)/training-%)
$(OUT)/model.nc: $(training:=.done) $(OUT)/validation.done
	@echo '== Training'
	walrus-train --model tiny --context 2 --stride 3 --profile-weight 0.2 --steps $(STEPS) --validate $(OUT)/validation --validate-after $$(($(STEPS) * 3 / 4)) --validate-every 200 --select both --log $(OUT)/loss.csv -o $@ $(training)

$(OUT)/rollouts.done: $(OUT)/model.nc $(OUT)/test.done
	@echo '== Rolling out the test slices'
	@rm -rf $(OUT)/rollouts && mkdir $(OUT)/rollouts
	walrus-rollout --checkpoint $< --steps 32 -o '$(OUT)/rollouts/%02d.nc' $(OUT)/test/*.nc
	@touch $@

# Tables of the means over the slices.
simulation = $(OUT)/test
emulator = $(OUT)/rollouts

$(OUT)/%-growth.csv: $(OUT)/rollouts.done
	rti-alpha --mean -o $@ $($*)/*.nc

$(OUT)/%-fit.csv: $(OUT)/rollouts.done
	rti-alpha --mean --summary --window-time 2.1:3 -o $@ $($*)/*.nc

$(OUT)/%-energy.csv: $(OUT)/rollouts.done
	rti-energy --mean -o $@ $($*)/*.nc

# Frames 23 to 33 are those from 2.1 to 3 s.
$(OUT)/%-spectra.csv: $(OUT)/rollouts.done
	rti-spectra --mean --average --frames 23:33 -o $@ $($*)/*.nc

PLOT = rti-plot --label simulation --label emulator -o $@

$(OUT)/snapshots.png $(OUT)/animation.gif: $(OUT)/rollouts.done
	$(PLOT) $(simulation)/00.nc $(emulator)/00.nc

$(OUT)/growth.svg: $(OUT)/simulation-growth.csv $(OUT)/emulator-growth.csv
	$(PLOT) --columns h,alpha --shade 2.1:3 $^

$(OUT)/energy.svg: $(OUT)/simulation-energy.csv $(OUT)/emulator-energy.csv
	$(PLOT) --columns ke,dpe,ke_z,ke_x --shade 2.1:3 $^

$(OUT)/spectra.svg: $(OUT)/simulation-spectra.csv $(OUT)/emulator-spectra.csv
	$(PLOT) $^

$(OUT)/report.html: $(here)demo-report.sh $(here)report-lib.sh $(addprefix $(OUT)/,simulation-fit.csv emulator-fit.csv \
		snapshots.png animation.gif growth.svg energy.svg spectra.svg)
	$(call quoted,$(call absolute,$<)) $(OUT) >$@
