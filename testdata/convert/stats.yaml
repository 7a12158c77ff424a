rms: {dye: 7.5000E-01, velocity: [3.0000E-01, 4.0000E-01]}
rms_delta: {dye: 1.2500E-01, velocity: [5.0000E-02, 1.2000E-01]}
