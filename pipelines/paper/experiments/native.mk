# The same without block means: the model sees every cell of a coarser simulation.

native = native-w.png native-growth.svg native-spectra.svg tables/native-scores.csv tables/native-bands.csv

native_test = runs/native-$(TEST).nc
$(foreach seed,$(TRAINING) $(VALIDATION) $(TEST),runs/native-$(seed).nc): runs/native-%.nc: \
		$(call settings,NATIVE_FLOW NATIVE_UNTIL)
	@mkdir -p runs
	$(call drop_stale,$@.resume)
	rti-gen-ic --quiet $(NATIVE_FLOW) --seed $* | $(LAUNCHER) rti-dns --quiet --resume --until $(NATIVE_UNTIL) -o $@

models/native.nc: models/start.nc $(TRAINING:%=runs/native-%.nc) runs/native-$(VALIDATION).nc \
		$(call settings,VOLUME_RECIPE STRIDE VOLUME_FIRST TRAINING VALIDATION)
	$(call train,--init $< $(VOLUME_RECIPE) --stride $(STRIDE) --frames $(VOLUME_FIRST): --validate runs/native-$(VALIDATION).nc $(TRAINING:%=runs/native-%.nc))

volumes/native: models/native.nc $(native_test) $(call settings,TEST)
	$(call roll,$<,$(volume_start) $(volume_steps) $(native_test))

# Its frames are numbered as the other runs' are, a hundred in all.
native_time = $(shell awk 'BEGIN { print $(NATIVE_UNTIL) * $1 / 100 }')
tables/native-scores.csv: volumes/native
	rti-compare --quiet --summary --window-time $(call native_time,69.5): -o $@ $</00.nc $(native_test)

tables/native-bands.csv: volumes/native
	rti-compare --quiet --summary --window-time $(call native_time,69.5):$(call native_time,80.5) -o $@ $</00.nc $(native_test)

native-w.png: volumes/native
	$(call plot,Vertical velocity at native resolution,simulation emulator) --field w --times $(call native_time,46),$(call native_time,70),$(NATIVE_UNTIL) $(native_test) $</00.nc

native-growth.svg: volumes/native
	rti-compare --quiet $</00.nc $(native_test) | $(call plot,Growth and energies at native resolution) --columns h+h_ref,alpha+alpha_ref,ke+ke_ref,dpe+dpe_ref

native-spectra.svg: volumes/native $(call settings,SPECTRA_FRAME)
	$(call plot,Native spectra at frame $(SPECTRA_FRAME),simulation emulator) <(rti-spectra --quiet --frames $(SPECTRA_FRAME) $(native_test)) <(rti-spectra --quiet --frames $(rollout_frame) $</00.nc)
