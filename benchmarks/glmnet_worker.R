# Serve glmnet fits: read "folder tolerance cap job" lines, write coefs.bin there, and answer with the seconds taken.
suppressMessages(library(glmnet))
fit <- function(folder, tolerance, job) {
  read <- function(name) {
    file <- file.path(folder, paste0(name, ".bin"))
    if (file.exists(file)) readBin(file, "double", file.size(file) / 8)
  }
  task <- as.list(read.dcf(file.path(folder, "task.txt"))[1, ])
  shape <- as.integer(c(task$n, task$p))
  x <- if (is.null(read("indptr"))) matrix(read("X"), shape[1]) else
    sparseMatrix(i = read("indices"), p = read("indptr"), x = read("X"), dims = shape, index1 = FALSE)
  offset <- if (!is.null(read("offset"))) drop(matrix(read("offset"), shape[1]))
  arguments <- Filter(Negate(is.null), list(
    x = x, y = read("y"), family = task$family, alpha = as.numeric(task$l1_ratio), lambda = read("lambdas"),
    standardize = task$standardize == "True", weights = read("sample_weight"), offset = offset,
    penalty.factor = read("penalty_weights"), lower.limits = read("lower"), upper.limits = read("upper"),
    nlambda = 5, lambda.min.ratio = 0.5,  # without lambdas, only the top of the grid is wanted
    foldid = if (job == "cv") rep_len(1:5, shape[1]), control = list(thresh = tolerance)
  ))
  glmnet.control(factory = TRUE)
  if (job == "defaults") {  # cv.glmnet as a user would call it; its coefficients at lambda.min are wanted
    set.seed(0)
    arguments <- arguments[c("x", "y", "family", "alpha")]
  } else glmnet.control(fdev = 0, devmax = 1, maxit = 1e8)
  name <- if (job == "path") "glmnet" else "cv.glmnet"
  call <- as.call(c(as.name(name), sapply(names(arguments), as.name)))  # by name, so that R never deparses the data
  invisible(gc())
  start <- Sys.time()
  model <- suppressWarnings(eval(call, arguments))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  if (job != "cv") {
    coefs <- if (job == "path") coef(model) else coef(model, s = "lambda.min")
    if (task$family == "multinomial") coefs <- do.call(rbind, coefs)
    writeBin(as.vector(as.matrix(coefs)), file.path(folder, "coefs.bin"))
    writeBin(model$lambda, file.path(folder, "grid.bin"))
  }
  seconds
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  cat("seconds", tryCatch(fit(words[1], as.numeric(words[2]), words[4]), error = function(e) "nan"), "\n")
  flush(stdout())
}
