// The seven models of textbooks.py. A parameter that the chosen one lacks has size 0, and costs nothing.
data {
  int<lower=1, upper=7> which;
  int<lower=0, upper=1> centred;
  int N;
  array[N] int count, trials, level;
  vector[N] y, se, x;
}
transformed data {
  int coins = which == 1, pumps = which == 2, growth = which == 3, batting = which == 4;
  int two_normals = which == 5, measurement_error = which == 6, schools = which == 7;
  int has_effects = measurement_error + schools;
  int J = max(level);
  vector[N] from_middle = x - 33;
}
parameters {
  array[growth + has_effects] real a;
  array[growth + measurement_error] real b;
  array[growth] real<lower=0.5, upper=1> gamma;
  array[growth + 2 * two_normals + has_effects] real<lower=0> sigma;
  array[two_normals] real<upper=0> mu1;
  array[two_normals] real<lower=0> mu2;
  array[pumps] real<lower=0> alpha, beta;
  array[coins] real<lower=0> excess;
  array[batting] real<lower=0, upper=1> centre;
  array[batting] real<lower=0> spread;
  vector<lower=0, upper=1>[coins + batting * J] omega;
  vector<lower=0>[batting * J] kappa;
  vector<lower=0, upper=1>[coins * J + batting * N + two_normals] theta;
  vector<lower=0>[pumps * N] rate;
  vector<offset=(has_effects && !centred ? (schools ? rep_vector(a[1], N) : a[1] + b[1] * from_middle)
                                         : zeros_vector(has_effects * N)),
         multiplier=(has_effects && !centred ? sigma[1] : 1)>[has_effects * N] effect;
}
model {
  if (coins) {
    excess ~ gamma(1.1, 0.1);
    theta ~ beta(omega[1] * excess[1] + 1, (1 - omega[1]) * excess[1] + 1);
    count ~ bernoulli(theta[level]);
  } else if (pumps) {
    alpha ~ exponential(1);
    beta ~ gamma(0.1, 1);
    rate ~ gamma(alpha[1], beta[1]);
    count ~ poisson(rate .* x);
  } else if (growth) {
    a ~ normal(0, 100);
    b ~ normal(0, 100);
    sigma ~ normal(0, 1);
    y ~ normal(a[1] - b[1] * exp(log(gamma[1]) * x), sigma[1]);
  } else if (batting) {
    vector[J] hits = omega .* kappa + 1;
    vector[J] misses = (1 - omega) .* kappa + 1;
    spread ~ gamma(1, 0.02);
    kappa ~ gamma(1, 0.005);
    omega ~ beta(centre[1] * spread[1] + 1, (1 - centre[1]) * spread[1] + 1);
    theta ~ beta(hits[level], misses[level]);
    count ~ binomial(trials, theta);
  } else if (two_normals) {
    vector[N] first = log(theta[1] / sigma[1]) - 0.5 * square((y - mu1[1]) / sigma[1]);
    vector[N] second = log((1 - theta[1]) / sigma[2]) - 0.5 * square((y - mu2[1]) / sigma[2]);
    mu1 ~ normal(0, 2);
    mu2 ~ normal(0, 2);
    sigma ~ normal(0, 2);
    theta ~ beta(5, 5);
    target += sum(first + log1p_exp(second - first));
  } else if (measurement_error) {
    a ~ normal(0, 5);
    b ~ normal(0, 2);
    sigma ~ exponential(0.5);
    effect ~ normal(a[1] + b[1] * from_middle, sigma[1]);
    y ~ normal(effect, se);
  } else {
    a ~ normal(0, 5);
    sigma ~ cauchy(0, 5);
    effect ~ normal(a[1], sigma[1]);
    y ~ normal(effect, se);
  }
}
