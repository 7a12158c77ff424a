# 3D models: models/volume-N.nc is finetuned on the block means of the first N training runs.

volume_data = --stride $(STRIDE) --frames $(VOLUME_FIRST): --validate runs/$(VALIDATION)/means.nc
volume_settings = runs/$(VALIDATION) $(call settings,STRIDE VOLUME_FIRST TRAINING VALIDATION)
training_runs = $(addprefix runs/,$(wordlist 1,$1,$(TRAINING)))
test_run = runs/$(TEST)/means.nc

$(foreach n,1 2 3,models/volume-$n.nc): models/volume-%.nc: models/start.nc $$(call training_runs,$$*) \
		$(volume_settings) $(call settings,VOLUME_RECIPE)
	$(call train,--init $< $(VOLUME_RECIPE) $(volume_data) $(addsuffix /means.nc,$(call training_runs,$*)))

# From the three first frames to frame 100.
volume_start = --frames $(VOLUME_FIRST)::$(STRIDE)
volume_steps = --steps $(call calculate,(100 - $(VOLUME_FIRST)) / $(STRIDE) - 2)

# Any 3D model's rollout of the test run, and its scores.
.PRECIOUS: volumes/%
volumes/%: models/%.nc runs/$(TEST) $(call settings,TEST)
	$(call roll,$<,$(volume_start) $(volume_steps) $(rollout_options) $(test_run))

tables/scores-%.csv: volumes/% $(call settings,LATE)
	rti-compare --quiet --summary --window-time $(LATE) -o $@ $</00.nc $(test_run)

tables/curves-%.csv: volumes/%
	rti-compare --quiet -o $@ $</00.nc $(test_run)

tables/bands-%.csv: volumes/% $(call settings,BAND_TIMES)
	rti-compare --quiet --summary --window-time $(BAND_TIMES) -o $@ $</00.nc $(test_run)

# Of the rollout's frame that is the run's SPECTRA_FRAME.
rollout_frame = $(call calculate,($(SPECTRA_FRAME) - $(VOLUME_FIRST)) / $(STRIDE))
tables/spectra-volume-%.csv: volumes/volume-%
	$(if_reached)rti-spectra --quiet --frames $(rollout_frame) -o $@ $</00.nc

tables/spectra-means.csv: runs/$(TEST) $(call settings,TEST)
	rti-spectra --quiet --frames $(SPECTRA_FRAME) -o $@ $(test_run)
