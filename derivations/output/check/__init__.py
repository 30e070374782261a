"""The report of `betahat check`, in each form that it can take."""
