export const renderJson = (data: object): string => `${JSON.stringify(data, null, 2)}\n`;
