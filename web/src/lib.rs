//! The page. Draws what the lab returns and holds no mesh logic.
