# What R makes of vowels.csv, an invented sample. In this folder: Rscript figures.R > figures.tsv
# With two candidates, each of the three default models is a binomial regression on the violation differences.
say <- function(name, values) cat(name, sprintf("%.10g", values), sep = c(rep("\t", length(values)), "\n"))
rows <- read.csv("vowels.csv")
vowel <- rows[rows$output == "vowel", ]
none <- rows[rows$output == "none", ]
y <- cbind(vowel$frequency, none$frequency)
d <- as.matrix(none[, 4:7] - vowel[, 4:7])
strict <- glm.control(epsilon = 1e-13, maxit = 100)

models <- list("maxent" = list(d, "logit"), "normal-maxent" = list(d / sqrt(2), "probit"),
               "nhg" = list(d / sqrt(rowSums(d^2)), "probit"))
for (name in names(models)) {
  x <- models[[name]][[1]]
  family <- binomial(models[[name]][[2]])
  fit <- glm(y ~ 0 + x, family, control = strict)
  w <- coef(fit)
  # Without the binomial coefficients, which no weights affect.
  height <- function(w) sum(y * log(family$linkinv(cbind(x %*% w, -x %*% w))))
  loss <- function(k, t) deviance(glm(y ~ 0 + x[, -k], family, offset = t * x[, k], control = strict)) - deviance(fit)
  end <- function(k, side, level) {
    uniroot(function(t) loss(k, t) - qchisq(level, 1), sort(w[k] + c(0, 2 * side)), tol = 1e-10)$root
  }
  say(paste(name, "weights"), w)
  say(paste(name, "fitted"), fitted(fit))
  say(paste(name, "log_likelihood"), height(w))
  say(paste(name, "deviance"), deviance(fit))
  say(paste(name, "aic"), AIC(fit) + 2 * sum(lchoose(rowSums(y), y[, 1])))
  say(paste(name, "standard_errors"), sqrt(diag(solve(-optimHess(w, height)))))
  for (level in c(0.8, 0.95)) say(paste(name, "intervals", level), sapply(1:4, \(k) sapply(c(-1, 1), \(s) end(k, s, level))))
  say(paste(name, "drop"), sapply(1:4, \(k) loss(k, 0)))
}

for (k in 2:4) {
  fit <- glm(y ~ 0 + d[, -k], binomial, control = strict)
  say(paste("without", colnames(d)[k]), deviance(fit))
}

# A change has one effect, and the contexts that it links have an intercept of their own.
for (link in c("logit", "probit")) {
  tested <- function(fit) c(deviance(fit), df.residual(fit), pchisq(deviance(fit), df.residual(fit), lower.tail = FALSE))
  say(paste(link, "joint"), tested(glm(y ~ 0 + d, binomial(link), control = strict)))
  for (k in 2:4) {
    group <- factor(apply(d[, -k], 1, paste, collapse = " "))
    say(paste(link, colnames(d)[k], "+1"), tested(glm(y ~ group + d[, k], binomial(link), control = strict)))
  }
}

for (level in c(0.8, 0.95)) {
  limits <- apply(y, 1, \(own) prop.test(own[1], sum(own), conf.level = level, correct = FALSE)$conf.int)
  say(paste("wilson", level), limits)
}
