# The paper's central claim: a model finetuned on simulations, given laboratory frames, grows at their rate.

contexts = plane-1 plane-2 plane-3
zero-shot = zero-shot-starts.png zero-shot-simulation.png zero-shot-laboratory.png zero-shot-growth.svg \
	zero-shot-profiles.png zero-shot-contexts.svg $(patsubst %,tables/from-simulation-%-equal.csv,truth plane-2) \
	$(foreach model,truth start $(contexts),$(foreach from,simulation laboratory,tables/from-$(from)-$(model)-fit.csv))

both_starts = from-simulation/truth from-laboratory/truth from-simulation/plane-2 from-laboratory/plane-2
lab = $(subst $() ,_,$(laboratory_name))
both_labels = simulation $(lab) emulator_from_simulation emulator_from_$(lab)

# Alpha falls as the layer grows, so the two starts must be compared at equal widths.
tables/from-simulation-%-equal.csv: from-simulation/% $(call settings,EQUAL_WIDTHS)
	$(if_reached)rti-alpha --quiet --mean --summary --window-time $(EQUAL_WIDTHS) -o $@ $</*.nc

zero-shot-starts.png: from-simulation/plane-2 from-laboratory/plane-2
	$(call plot,The first frames: simulation and $(laboratory_name),simulation $(lab)) --nondimensional --field w --frames 1 $(^:=/00.nc)

zero-shot-simulation.png: from-simulation/truth from-simulation/plane-2
	$(call plot,From the frames of a simulation,simulation emulator) --frames 2: $(call in_step,$^,$(STRIDE))

zero-shot-laboratory.png: from-laboratory/truth from-laboratory/plane-2 from-laboratory/start
	$(call plot,Zero-shot from $(laboratory_name) frames,$(lab) emulator starting_weights) --frames 2: $(call in_step,$^,1)

zero-shot-growth.svg: $(patsubst %,tables/%-growth.csv,$(subst /,-,$(both_starts)))
	$(call plot,From simulation and from $(laboratory_name) frames,$(both_labels)) --columns h,alpha $^

zero-shot-profiles.png: $(patsubst %,tables/%-profiles.csv,$(subst /,-,$(both_starts)))
	$(call plot,Mean concentration: simulation and $(laboratory_name),$(both_labels)) --view map $^

zero-shot-contexts.svg: $(patsubst %,tables/from-laboratory-%-growth.csv,truth $(contexts) start)
	$(call plot,From $(laboratory_name) frames,$(lab) L_=_1 L_=_2 L_=_3 starting_weights) --columns h,alpha $^
