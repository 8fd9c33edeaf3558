"""All that is written from a batch's grades. Nothing here reads or writes a results folder."""
