// Any of the benchmark's regressions, so that there is one program to compile. What a model lacks has size 0.
// It is vectorised, and uses Stan's GLM functions where there is one. in_stan.py makes its data.
functions {
  // The kinds of prior are in the order of in_stan.PRIORS.
  real scale_lpdf(real x, int kind, vector a) {
    if (kind == 1) return student_t_lupdf(x | a[1], 0, a[2]);
    if (kind == 2) return gamma_lupdf(x | a[1], a[2]);
    if (kind == 3) return inv_gamma_lupdf(x | a[1], a[2]);
    return lognormal_lupdf(x | a[1], a[2]);
  }
  vector log_zero(vector eta, array[] real phi) {
    if (size(phi)) return -phi[1] * log1p(exp(eta) / phi[1]);
    return -exp(eta);
  }
}
data {
  int centred;
  int family;  // in the order of in_stan.FAMILIES
  int zeros;   // 1 for a hurdle, 2 for zero inflation
  int N;       // the usual rows, which come first
  int N0;      // the rows that are zero or censored
  int K;
  int L;       // the second formula's coefficients
  int T;       // thresholds
  int S;       // the family's positive parameters
  int C;       // a constant chance of zero
  array[2] int J;  // the levels of each pooled term
  int slopes;
  int smooth;
  int has_offset;
  vector[N] y;
  vector[N0] y0;
  array[N] int counts;
  array[N] int trials;
  vector[N] se;
  vector[N] weights;
  matrix[N + N0, K] all_X;
  matrix[N + N0, L] all_W;
  vector[N + N0] exposure;
  array[2, N + N0] int g;
  vector[N + N0] x;
  matrix[N + N0, smooth * J[1]] Z;
  array[2] vector[K] b_prior;
  array[2] vector[L] c_prior;
  vector[2] threshold_prior;
  array[S] int scale_kinds;
  array[S] vector[2] scale_priors;
  array[3] vector[2] sd_priors;
  real lkj;
}
transformed data {
  matrix[N, K] X = all_X[1 : N];
  matrix[N0, K] X0 = all_X[N + 1 : N + N0];
  matrix[N, L] W = all_W[1 : N];
  matrix[N0, L] W0 = all_W[N + 1 : N + N0];
  vector[N] log_y = family == 3 ? log(y) : y;
  array[N] int levels;
  vector[N] is_second;
  vector[N] is_third;
  for (n in 1 : N) {
    levels[n] = counts[n] + 1;
    is_second[n] = counts[n] == 1;
    is_third[n] = counts[n] == 2;
  }
  int shifted = J[1] > 0 || has_offset;
  int is_glm = family == 1 || family == 3 || family == 7 || family == 9 || family == 11 || family == 12
               || (family == 13 && !shifted);
}
parameters {
  vector[K] b;
  vector[L] c;
  ordered[T] thresholds;
  array[S] real<lower=0> scales;
  array[C] real<lower=0, upper=1> chance;
  array[J[1] > 0] real<lower=0> sd1;
  array[slopes] real<lower=0> slope_sd;
  array[slopes] real<lower=-1, upper=1> cor;
  array[J[2] > 0] real<lower=0> sd2;
  vector<multiplier=(centred || !J[1] ? 1 : sd1[1])>[J[1]] u1;
  vector<offset=(centred || !slopes ? rep_vector(0, slopes * J[1]) : cor[1] * slope_sd[1] / sd1[1] * u1),
         multiplier=(centred || !slopes ? 1 : slope_sd[1] * sqrt(1 - square(cor[1])))>[slopes * J[1]] v1;
  vector<multiplier=(centred || !J[2] ? 1 : sd2[1])>[J[2]] u2;
}
model {
  b ~ normal(b_prior[1], b_prior[2]);
  if (L) c ~ normal(c_prior[1], c_prior[2]);
  if (T) thresholds ~ normal(threshold_prior[1], threshold_prior[2]);
  for (s in 1 : S) scales[s] ~ scale(scale_kinds[s], scale_priors[s]);

  vector[shifted * (N + N0)] shifts;
  if (has_offset) shifts = exposure;
  if (J[1]) {
    sd1[1] ~ scale(1, sd_priors[1]);
    u1 ~ normal(0, sd1[1]);
    shifts = smooth ? Z * u1 : u1[g[1]];
  }
  if (slopes) {
    slope_sd[1] ~ scale(1, sd_priors[2]);
    target += (lkj - 1) * log1m(square(cor[1]));
    v1 ~ normal(cor[1] * slope_sd[1] / sd1[1] * u1, slope_sd[1] * sqrt(1 - square(cor[1])));
    shifts += v1[g[1]] .* x;
  }
  if (J[2]) {
    sd2[1] ~ scale(1, sd_priors[3]);
    u2 ~ normal(0, sd2[1]);
    shifts += u2[g[2]];
  }

  vector[(!is_glm || (zeros == 1 && family > 10)) * N] eta;
  if (rows(eta)) eta = shifted ? X * b + head(shifts, N) : X * b;
  if (is_glm && shifted) {
    vector[N] shift = head(shifts, N);
    if (family == 1 && S) y ~ normal_id_glm(X, shift, b, scales[1]);
    if (family == 1 && !S) y ~ normal_id_glm(X, shift, b, se);
    if (family == 3) log_y ~ normal_id_glm(X, shift, b, scales[1]);
    if (family == 7) counts ~ bernoulli_logit_glm(X, shift, b);
    if (family == 9) counts ~ binomial_logit_glm(trials, X, shift, b);
    if (family == 11) counts ~ poisson_log_glm(X, shift, b);
    if (family == 12) counts ~ neg_binomial_2_log_glm(X, shift, b, scales[1]);
  } else if (is_glm) {
    if (family == 1) y ~ normal_id_glm(X, 0, b, scales[1]);
    if (family == 3) log_y ~ normal_id_glm(X, 0, b, scales[1]);
    if (family == 7) counts ~ bernoulli_logit_glm(X, 0, b);
    if (family == 9) counts ~ binomial_logit_glm(trials, X, 0, b);
    if (family == 11) counts ~ poisson_log_glm(X, 0, b);
    if (family == 12) counts ~ neg_binomial_2_log_glm(X, 0, b, scales[1]);
    if (family == 13) levels ~ ordered_logistic_glm(X, b, thresholds);
  }
  if (family == 2 && !L) y ~ student_t(scales[2], eta, scales[1]);
  if (family == 2 && L) y ~ student_t(scales[1], eta, exp(W * c));
  if (family == 4) y ~ gamma(scales[1], scales[1] * exp(-eta));
  if (family == 5) y ~ weibull(scales[1], exp(eta));
  if (family == 6) y ~ beta_proportion(inv_logit(eta), scales[1]);
  if (family == 8) target += std_normal_lcdf((2 * y - 1) .* eta);
  if (family == 10) {
    vector[N] a = scales[1] * inv_logit(eta);
    counts ~ beta_binomial(trials, a, scales[1] - a);
  }
  if (family == 13 && shifted) levels ~ ordered_logistic(eta, thresholds);
  if (family == 14) {
    vector[N] third = W * c;
    target += dot_product(weights, is_second .* eta + is_third .* third - log1p(exp(eta) + exp(third)));
  }

  if (zeros && C) target += N * log1m(chance[1]);
  if (zeros && !C) 0 ~ bernoulli_logit_glm(W, 0, c);
  if (zeros == 1 && C) target += N0 * log(chance[1]);
  if (zeros == 1 && !C) 1 ~ bernoulli_logit_glm(W0, 0, c);
  if (zeros == 1 && family > 10) target += -sum(log1m_exp(log_zero(eta, scales)));
  if (N0 && zeros != 1) {
    vector[N0] eta0 = shifted ? X0 * b + tail(shifts, N0) : X0 * b;
    if (zeros) {
      vector[N0] extra = C ? rep_vector(chance[1], N0) : inv_logit(W0 * c);
      target += sum(log(extra + (1 - extra) .* exp(log_zero(eta0, scales))));
    }
    if (family == 3) target += lognormal_lccdf(y0 | eta0, scales[1]);
    if (family == 5) target += weibull_lccdf(y0 | scales[1], exp(eta0));
  }
}
