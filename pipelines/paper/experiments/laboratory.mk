# A second finetuning, on two laboratory runs: what changes in the early growth?

laboratory = laboratory-growth.svg laboratory-early.png laboratory-modes.png \
	$(foreach model,truth plane-2 laboratory,tables/from-laboratory-$(model)-fit.csv tables/modes-$(model).csv)

stages = truth plane-2 laboratory
stage_labels = $(subst $() ,_,$(laboratory_name)) before after

# Your own runs may differ in their physics, and so each is a set.
models/laboratory.nc: models/plane-2.nc tank/1 tank/2 tank/3 $(call settings,LABORATORY_RECIPE)
	$(call train,--init $< $(LABORATORY_RECIPE) --validate tank/3 tank/1 $(if $(LAB),--mix) tank/2)

laboratory-growth.svg: $(stages:%=tables/from-laboratory-%-growth.csv)
	$(call plot,Finetuning on $(laboratory_name) runs,$(stage_labels)) --columns h,alpha $^

# The measured plane's frames, from where the model's start.
from-laboratory/first.nc: from-laboratory/truth
	rti-slice --quiet --frames 1: -o $@ $</00.nc

early_file = $(if $(filter truth,$1),from-laboratory/first.nc,from-laboratory/$1/00.nc)
early = from-laboratory/first.nc $(call settings,EARLY_FRAMES)

laboratory-early.png: $(stages:%=from-laboratory/%) $(early)
	$(call plot,Early vorticity of a $(laboratory_name) run,$(stage_labels)) --field vorticity --frames 0:$(EARLY_FRAMES) $(foreach stage,$(stages),$(call early_file,$(stage)))

tables/modes-%.csv: from-laboratory/% $(early) $(call settings,EARLY_CROP)
	$(if_reached)rti-dmd --quiet --frames 0:$(EARLY_FRAMES) $(EARLY_CROP) --reference from-laboratory/first.nc --modes $(@:.csv=.nc) -o $@ $(call early_file,$*)

laboratory-modes.png: $(stages:%=tables/modes-%.csv)
	$(call plot,Leading DMD mode of a $(laboratory_name) run,$(stage_labels)) --count 1 $(^:.csv=.nc)
