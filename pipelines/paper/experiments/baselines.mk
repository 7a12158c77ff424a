# FNO, TFNO and the U-Net beside Walrus, on the same runs and as many samples. Each is trained twice:
# by The Well's recipe, and with the aids that our Walrus has.

rivals = $(foreach family,$(BASELINES),$(BASELINE_ROWS:%=$(family).%))
baselines = baselines-frames.png baselines-growth.svg tables/baselines.csv

rival_options = $(BASELINE_$(word 1,$(subst ., ,$1))) $(BASELINE_$(word 2,$(subst ., ,$1))) $(volume_data) \
	$(TRAINING:%=runs/%/means.nc)
rival_needs = $(TRAINING:%=runs/%) $(volume_settings) $(addprefix settings/BASELINE_,$(subst ., ,$1))

# A short run at each rate, named RIVAL@RATE, is scored by its VRMSE two steps into the validation run's late
# stage. A whole rollout would favour the rate that learns least, since standing still is stable.
trials = $(foreach rival,$(rivals),$(RATES:%=tables/trial-$(rival)@%))
tried = $(word $1,$(subst @, ,$2))
validation_run = runs/$(VALIDATION)/means.nc
$(trials): tables/trial-%: $$(call rival_needs,$$(call tried,1,$$*)) $(call settings,TRIAL)
	$(here)trial.sh $@ $(validation_run) 70::$(STRIDE) $(LAUNCHER) walrus-train --quiet $(call rival_options,$(call tried,1,$*)) $(TRIAL) --lr $(call tried,2,$*) >$(new)
	$(finish)

$(rivals:%=tables/rate-%): tables/rate-%: $$(foreach rate,$$(RATES),tables/trial-$$*@$$(rate)) $(call settings,RATES)
	paste <(cat $(RATES:%=tables/trial-$*@%)) <(printf '%s\n' $(RATES)) | sort -g | awk 'NR == 1 && $$1 != "inf" { print $$2 }' >$(new)
	@[[ -s $(new) ]] || { echo '$*: its trials diverged at every one of RATES; give smaller ones' >&2 && false; }
	$(finish)

# The figures show how each breaks down.
$(rivals:%=volumes/%): private rollout_options = --keep-unphysical

$(rivals:%=models/%.nc): models/%.nc: tables/rate-%
	$(call train,$(call rival_options,$*) --lr $$(<$<))

rival_labels = $(subst .,$(comma)_,$(rivals))

tables/baselines.csv: $(patsubst %,tables/scores-%.csv,volume-3 $(rivals)) $(call settings,BASELINES BASELINE_ROWS)
	$(call stack,model,volume-3 $(rivals),$(filter tables/%,$^))

baselines-frames.png: $(addprefix volumes/,volume-3 $(rivals)) $(call settings,PICTURE_TIMES BASELINES BASELINE_ROWS)
	$(call plot,Walrus and the baselines: a plane of each 3D rollout,simulation Walrus $(rival_labels)) --view plane --panel-size 130 --times $(PICTURE_TIMES) $(test_run) $(addsuffix /00.nc,$(filter volumes/%,$^))

baselines-growth.svg: $(patsubst %,tables/curves-%.csv,volume-3 $(rivals)) $(call settings,BASELINES BASELINE_ROWS)
	$(call plot,Relative errors of Walrus and the baselines,Walrus $(rival_labels)) --columns h_error,ke_error --range -1:1 $(filter tables/%,$^)
