"""What lets both networks carry over to other machines: inputs, shared weights, augmentation."""
