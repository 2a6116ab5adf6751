throw Object.assign(new Error('This module is not part of cozy doctor.'), { code: 'MODULE_NOT_FOUND' });
