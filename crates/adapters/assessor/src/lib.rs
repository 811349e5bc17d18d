//! The Assessor port, over the Model port.
