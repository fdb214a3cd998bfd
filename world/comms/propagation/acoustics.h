// Formulas of underwater acoustics. Powers are linear unless a name ends in _db.
#pragma once

#include "core/rng.h"

// Returns the absorption by Thorp's formula.
double acoustics_compute_thorp_db_per_km(double frequency_khz);

// Returns the absorption by the formula of Francois and Garrison.
double acoustics_compute_absorption_db_per_km(double frequency_khz, double temperature_c,
                                              double salinity_psu, double depth_m, double ph);

// Returns the speed of sound by Mackenzie's formula.
double acoustics_compute_sound_speed_mps(double temperature_c, double salinity_psu, double depth_m);

// Returns the ambient noise in dB re 1 uPa^2/Hz, by Coates's fit to the Wenz curves. `shipping` is
// the shipping activity in [0, 1].
double acoustics_compute_noise_db(double frequency_khz, double wind_mps, double shipping);

// Returns the power at `range_m` divided by the power at 1 m. `spreading` is the range exponent.
double acoustics_compute_path_gain(double range_m, double spreading, double absorption_db_per_km);

// Returns the probability that a coded modem decodes a packet, by a fit to the NM3's published
// curve.
double acoustics_compute_decode_probability(double sinr);

// Returns a packet's power gain under Rician fading, given two standard normal draws.
double acoustics_compute_fading_gain(double rice_k, vec_t normals);

// Returns the mean SNR at which `delivery_fraction` of the packets are decoded. An infinite
// `rice_k` means no fading.
double acoustics_compute_required_snr(double delivery_fraction, double rice_k);

// Returns whether a Gilbert-Elliott link is in its bad state at `time_s`. `good_s` and `bad_s` are
// the mean durations of the states. It is stateless, so the result is independent of the traffic.
bool acoustics_is_in_burst(rng_t link_rng, double time_s, double good_s, double bad_s);
