# Subgroups and meta-regressions of the BCG trials. Run in this folder: Rscript moderators.R
suppressMessages(library(metafor))
d <- escalc("RR", ai = tpos, bi = tneg, ci = cpos, di = cneg, data = metadat::dat.bcg)
d <- data.frame(lapply(d[c("trial", "year", "ablat", "alloc", "yi", "vi")], as.vector))
fit <- function(rows, method, test, mods = ~1)
  rma(yi, vi, mods = mods, data = rows, method = method, test = test, control = list(threshold = 1e-12, maxiter = 1000))
slope <- function(m)
  list(intercept = m$beta[1], slope = m$beta[2], se = m$se[2], lower = m$ci.lb[2], upper = m$ci.ub[2], tau2 = m$tau2, p = m$QMp)
one <- function(method, test = "z") {
  groups <- lapply(split(d, d$alloc), fit, method, test)
  between <- rma(sapply(groups, coef), sei = sapply(groups, `[[`, "se"), method = "FE")
  list(groups = lapply(groups, function(m) exp(c(m$beta[1], m$ci.lb, m$ci.ub))),
       q_between = between$QE, p_between = between$QEp, common_tau2_p = fit(d, method, test, ~alloc)$QMp,
       ablat = slope(fit(d, method, test, ~ablat)), year = slope(fit(d, method, test, ~year)))
}
out <- list(
  software = paste0("R ", getRversion(), ", metafor ", packageVersion("metafor"), ", metadat ", packageVersion("metadat")),
  rows = d,
  fits = list(fixed = one("FE"), dl = one("DL"), reml = one("REML"), dl_knha = one("DL", "knha"), reml_knha = one("REML", "knha")))
jsonlite::write_json(out, "moderators.json", auto_unbox = TRUE, digits = I(12), pretty = TRUE)
