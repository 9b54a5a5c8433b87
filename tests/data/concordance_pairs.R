# Paired tests of Harrell's C between Cox models of the same patients. Run in this folder: Rscript concordance_pairs.R
library(survival)
compared <- function(data, ...) {
  fits <- lapply(list(...), function(formula) coxph(formula, data, model = TRUE))
  a <- fits[[1]]; b <- fits[[2]]; c <- fits[[3]]
  together <- concordance(a, b, c)
  pairs <- lapply(combn(3, 2, simplify = FALSE), function(pair) {
    contrast <- replace(numeric(3), pair, c(1, -1))
    difference <- sum(contrast * coef(together))
    se <- sqrt(drop(contrast %*% vcov(together) %*% contrast))
    list(difference = difference, lower = difference - qnorm(0.975) * se, upper = difference + qnorm(0.975) * se,
         se = se, z = difference / se, p = 2 * pnorm(-abs(difference / se)))
  })
  list(coef = lapply(fits, function(fit) as.list(coef(fit))), c = unname(coef(together)), pairs = pairs)
}
rossi <- read.csv("rossi.csv")
pbc <- read.csv("pbc.csv")
# A transplant competes with death: the patient stays alive for longer than anyone is followed.
pbc$until <- ifelse(pbc$status == 1, 1e5, pbc$time)
out <- list(
  software = paste0("R ", getRversion(), ", survival ", packageVersion("survival")),
  rossi = compared(rossi, Surv(week, arrest) ~ fin + age + prio, Surv(week, arrest) ~ age, Surv(week, arrest) ~ fin + wexp),
  pbc_compete = compared(pbc, Surv(until, status == 2) ~ age + bili, Surv(until, status == 2) ~ bili,
                         Surv(until, status == 2) ~ edema))
jsonlite::write_json(out, "concordance_pairs.json", auto_unbox = TRUE, digits = I(12), pretty = TRUE)
