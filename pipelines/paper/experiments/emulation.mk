# 3D emulation: the model finetuned on three runs, against the test run.

emulation = emulation-interface.png emulation-growth.svg emulation-spectra.svg \
	tables/scores-volume-3.csv tables/bands-volume-3.csv tables/simulations.csv

emulation-interface.png: volumes/volume-3 $(call settings,PICTURE_TIMES)
	$(call plot,The test run in 3D,simulation emulator) --times $(PICTURE_TIMES) $(test_run) $</00.nc

emulation-growth.svg: tables/curves-volume-3.csv
	$(call plot,Growth and energies in 3D) --columns h+h_ref,alpha+alpha_ref,ke+ke_ref,dpe+dpe_ref $<

emulation-spectra.svg: tables/spectra-means.csv tables/spectra-volume-3.csv
	$(call plot,Spectra at frame $(SPECTRA_FRAME),native block_means emulator) runs/$(TEST)/spectra.csv $^
