# One, two and three training runs: how much data do the spectra need?

data-size = data-size-spectra.svg data-size-correlation.svg $(foreach n,1 2 3,tables/bands-volume-$n.csv)
by_size = simulation one_run two_runs three_runs

data-size-spectra.svg: tables/spectra-means.csv $(foreach n,1 2 3,tables/spectra-volume-$n.csv)
	$(call plot,Spectra at frame $(SPECTRA_FRAME),$(by_size)) $^

tables/correlation-means.csv: runs/$(TEST) $(call settings,TEST)
	rti-spectra --quiet --correlation --frames $(SPECTRA_FRAME) -o $@ $(test_run)

tables/correlation-volume-%.csv: volumes/volume-%
	$(if_reached)rti-spectra --quiet --correlation --frames $(rollout_frame) -o $@ $</00.nc

data-size-correlation.svg: tables/correlation-means.csv $(foreach n,1 2 3,tables/correlation-volume-$n.csv)
	$(call plot,Correlations at frame $(SPECTRA_FRAME),$(by_size)) $^
