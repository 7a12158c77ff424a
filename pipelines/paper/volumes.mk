# The 3D model models/volume-N.nc is finetuned on the block means of the first N training runs.

validation_run = runs/$(VALIDATION)/means.nc
test_run = runs/$(TEST)/means.nc
first_runs = $(addprefix runs/,$(wordlist 1,$*,$(TRAINING)))
volume_inputs = runs/$(VALIDATION) settings/STRIDE settings/VOLUME_FIRST settings/TRAINING settings/VALIDATION

models/volume-1.nc models/volume-2.nc models/volume-3.nc: models/volume-%.nc: models/start.nc $$(first_runs) \
		$(volume_inputs) settings/VOLUME_RECIPE
	$(drop_stale_state)
	$(LAUNCHER) walrus-train --quiet --resume --log models/volume-$*.csv -o $@ --init $< $(VOLUME_RECIPE) \
		--stride $(STRIDE) --frames $(VOLUME_FIRST): --validate $(validation_run) $(first_runs:=/means.nc)

# A rollout starts from three frames, and ends at the run's frame 100. Its frame rollout_frame is the run's
# SPECTRA_FRAME.
volume_steps != echo $$(((100 - $(VOLUME_FIRST)) / $(STRIDE) - 2))
rollout_frame != echo $$((($(SPECTRA_FRAME) - $(VOLUME_FIRST)) / $(STRIDE)))

# These rules roll any 3D model out on the test run, and score it.
.PRECIOUS: volumes/%
volumes/%: models/%.nc runs/$(TEST) settings/TEST
	@rm -rf $@ $@.part && mkdir -p $@.part
	$(LAUNCHER) walrus-rollout --quiet --keep-partial --checkpoint $< -o $@.part/%02d.nc \
		--frames $(VOLUME_FIRST)::$(STRIDE) --steps $(volume_steps) $(rollout_options) $(test_run) || $(keep_if_diverged)
	@mv $@.part $@

tables/scores-%.csv: volumes/% settings/LATE
	rti-compare --quiet --summary --window-time $(LATE) -o $@ $</00.nc $(test_run)

tables/curves-%.csv: volumes/%
	rti-compare --quiet -o $@ $</00.nc $(test_run)

tables/bands-%.csv: volumes/% settings/BAND_TIMES
	rti-compare --quiet --summary --window-time $(BAND_TIMES) -o $@ $</00.nc $(test_run)

tables/spectra-volume-%.csv: volumes/volume-%
	rti-spectra --quiet --frames $(rollout_frame) -o $@ $</00.nc || $(empty_if_diverged)

tables/spectra-means.csv: runs/$(TEST) settings/TEST
	rti-spectra --quiet --frames $(SPECTRA_FRAME) -o $@ $(test_run)
