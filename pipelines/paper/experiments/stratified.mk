# Zero-shot: the 3D model, which has seen no stratified flow, between two stable layers for 200 frames.

stratified = stratified-profiles.svg stratified-growth.svg tables/curves-volume-3.csv

runs/stratified: $(flow) $(call settings,STRATIFICATION UNTIL)
	$(begin)
	$(call simulate,$(CUBE),--seed 6 --stratification $(STRATIFICATION),$$(awk 'BEGIN { print 2 * $(UNTIL) }')) | $(to_means)
	$(finish)

volumes/stratified: models/volume-3.nc runs/stratified
	$(call roll,$<,--extrapolate $(volume_start) --steps $(call calculate,(200 - $(VOLUME_FIRST)) / $(STRIDE) - 2) runs/stratified/means.nc)

tables/stratified-truth.csv: runs/stratified
	rti-alpha --quiet -o $@ $</means.nc

tables/stratified-emulator.csv: volumes/stratified
	rti-alpha --quiet -o $@ $</00.nc

stratified-growth.svg: tables/stratified-truth.csv tables/stratified-emulator.csv runs/$(TEST)
	$(call plot,Stable stratification,simulation emulator unstratified_simulation) --columns h $(wordlist 1,2,$^) <(rti-alpha --quiet $(test_run))

stratified-profiles.svg: volumes/stratified
	$(call plot,Mean profiles between stable layers,simulation emulator) <(rti-alpha --quiet --profiles $(volume_start) runs/stratified/means.nc) <(rti-alpha --quiet --profiles $</00.nc)
