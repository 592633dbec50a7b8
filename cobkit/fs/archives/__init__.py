"""Game archives: HPI (.hpi, .ufo, .ccx, .gp3), zip (.sdz) and 7-zip (.sd7)."""
