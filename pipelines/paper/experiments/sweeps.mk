# The solver alone: how much of the gap from 0.02 to 0.07 do initial conditions explain, and how much diffusion?

sweeps = sweep-long-waves.svg sweep-barrier.svg sweep-diffusion.svg

# A run is named KIND_VALUE_CELLS_SEED, and its table has alpha and the effective diffusivity at equal h.
part = $(word $1,$(subst _, ,$2))
sweep_grid = $(call part,3,$*)x$(call calculate,$(call part,3,$*) / 2)x$(call part,3,$*)
sweep_start = --seed $(call part,4,$*) $(if $(filter long-waves_% barrier_%,$*),--$(call part,1,$*) $(call part,2,$*))
sweep_solver = $(if $(filter diffusivity_%,$*),--diffusivity $(call part,2,$*))
summary = --quiet --summary --window-h $(SWEEP_WIDTHS)

.PRECIOUS: sweep/%
sweep/%: $(call settings,PRESET EVERY SWEEP_FLOW SWEEP_UNTIL SWEEP_WIDTHS)
	$(begin)
	$(call simulate,$(sweep_grid),$(SWEEP_FLOW) $(sweep_start),$(SWEEP_UNTIL),$(sweep_solver)) | rti-downsample --quiet --factor 2 | $(call fork,rti-alpha $(summary) -o $(new)/alpha.csv,rti-energy $(summary) -o $(new)/energy.csv)
	$(finish)

# $(call cell,COLUMN) TABLE: prints it from the first row.
cell = awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$$i] = i } NR == 2 { print $$column["$1"] }'

# $(call swept,KIND,VALUES,GRIDS). A value of 0 is the plain run, whatever the kind.
swept = $(subst $1_0_,plain_0_,$(foreach value,$2,$(foreach cells,$3,$(SWEEP_SEEDS:%=sweep/$1_$(value)_$(cells)_%))))

tables/sweep-long-waves.csv: $(call swept,long-waves,$(LONG_WAVES),$(CELLS)) $(call settings,LONG_WAVES)
tables/sweep-barrier.csv: $(call swept,barrier,$(SWEEP_BARRIERS),$(CELLS)) $(call settings,SWEEP_BARRIERS)
tables/sweep-diffusion.csv: $(call swept,diffusivity,$(DIFFUSIVITIES),$(SWEEP_GRIDS)) \
	$(call settings,DIFFUSIVITIES SWEEP_GRIDS)
$(sweeps:%.svg=tables/%.csv): $(call settings,SWEEP_SEEDS CELLS)
	{ echo value,cells,seed,alpha,kappa_eff; for run in $(filter sweep/%,$^); do echo "$$(cut -d_ -f2- --output-delimiter=, <<<$$run),$$($(call cell,alpha) $$run/alpha.csv),$$($(call cell,kappa_eff) $$run/energy.csv)"; done; } >$(new)
	$(finish)

sweep_plot = $(call plot,$1 at h = $(subst :, to ,$(SWEEP_WIDTHS))) --columns alpha --points

sweep-long-waves.svg: tables/sweep-long-waves.csv
	$(call sweep_plot,Long waves) --mean --against value --x-label 'share of the variance in long waves' $<

sweep-barrier.svg: tables/sweep-barrier.csv
	$(call sweep_plot,The flow behind a simulated barrier) --mean --against value --x-label 'strength (m²/s)' $<

sweep-diffusion.svg: tables/sweep-diffusion.csv
	$(call sweep_plot,Diffusion) --against kappa_eff --series cells --log-x $<
