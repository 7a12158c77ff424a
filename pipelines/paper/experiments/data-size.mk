# Models that are finetuned on one, two and three runs show how much data the spectra need.

sizes = volume-1 volume-2 volume-3
size_labels = --label simulation --label 'one run' --label 'two runs' --label 'three runs'

data-size = data-size-spectra.svg data-size-correlation.svg $(sizes:%=tables/bands-%.csv)
data-size: $(data-size)

data-size-spectra.svg: tables/spectra-means.csv $(sizes:%=tables/spectra-%.csv)
	rti-plot --quiet -o $@ --title 'Spectra at frame $(SPECTRA_FRAME)' $(size_labels) $^ || $(empty_if_diverged)

tables/correlation-means.csv: runs/$(TEST) settings/TEST
	rti-spectra --quiet --correlation --frames $(SPECTRA_FRAME) -o $@ $(test_run)

tables/correlation-volume-%.csv: volumes/volume-%
	rti-spectra --quiet --correlation --frames $(rollout_frame) -o $@ $</00.nc || $(empty_if_diverged)

data-size-correlation.svg: tables/correlation-means.csv $(sizes:%=tables/correlation-%.csv)
	rti-plot --quiet -o $@ --title 'Correlations at frame $(SPECTRA_FRAME)' $(size_labels) $^ || $(empty_if_diverged)
